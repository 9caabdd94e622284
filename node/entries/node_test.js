// `fieldtape/node-test`, for `node --import`: every test gets its own cassette.
require("./load.js")("runners/node_test");

// `fieldtape/jest`, for `setupFilesAfterEnv`: every test gets its own cassette.
require("./load.js")("runners/jest_circus").setUp(globalThis);

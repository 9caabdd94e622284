const { FieldtapeError, live, openTape, tape } = require("./load.js")("index");

module.exports = { FieldtapeError, live, openTape, tape };

"""The engine behind the npm package: it holds the tapes of one Node process, and serves their calls."""

"""Serve the HTTP of Node programs. The .js files are compiled from node/src/hooks/http: `npm run preload`."""

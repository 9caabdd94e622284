"""Record and replay HTTP. The client hooks, the proxy and the listeners share this code."""

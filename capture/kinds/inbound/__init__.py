"""Messages that arrive: by a listener, as lines, or through `capture.tap`."""

"""Keep threads, tasks and worker processes under the tape that gave them their work."""

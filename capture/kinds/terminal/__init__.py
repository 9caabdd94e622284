"""Record and replay a process whose streams are a PTY.

The real child has a PTY of its own, which echoes and edits lines. The caller gets a second one in raw mode,
recording and replaying, so it sees exactly the bytes that the first gave.
"""

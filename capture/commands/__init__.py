"""What the `fieldtape capture` commands and `fieldtape import` do, one file a command."""

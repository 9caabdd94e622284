"""See which doubles answer while tests run. Nothing here changes what a test gets."""

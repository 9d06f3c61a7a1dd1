"""The local web page of `wahei review`."""

"""LibreTranslate's API, so that its clients work by changing a URL."""

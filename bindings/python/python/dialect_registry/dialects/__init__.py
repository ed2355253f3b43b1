"""The views of the standard dialects. Each is imported when one of its operations is first reached."""

"""The outputs folder. Only this package knows its layout: see docs/reference/storage.md."""

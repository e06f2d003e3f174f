"""DOCX, cited by paragraph or table cell."""

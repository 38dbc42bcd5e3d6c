"""A run drawn as one HTML page, which needs no other file and no network."""

from gas.lab.page.writing import check_page_path, write_page

__all__ = ["check_page_path", "write_page"]

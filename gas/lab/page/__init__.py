"""A run drawn as one HTML page, which needs no other file and no network."""

from gas.lab.page.writing import write_page as write_page

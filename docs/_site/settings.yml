# Zensical's settings. The build adds `nav`, from docs/index.md.
site_name: gas
use_directory_urls: false # so that the pages also open from the disk

theme:
  font: false
  features: [content.code.copy, navigation.footer, navigation.tabs, toc.follow]
extra_css: [style.css]

markdown_extensions:
  - attr_list
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [source]
          options:
            allow_inspection: false
            extensions: [docs._site.run_time]
            inherited_members: true
            line_length: 80
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true

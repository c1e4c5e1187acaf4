# scripts/manual gathers the pages, and builds this.
site_name: ketwarp
docs_dir: build-manual/pages
site_dir: build-manual/site
theme: readthedocs
validation:
  omitted_files: warn
markdown_extensions:
  - pymdownx.superfences
  - toc:
      slugify: !!python/name:markdown.extensions.toc.slugify_unicode
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [bindings/python]
          options:
            allow_inspection: false
            docstring_style: null
            extensions: [docs/plain_docstrings.py]
            filters: ["!^_"]
            inherited_members: true
            separate_signature: true
            show_root_heading: true
            show_source: false
nav:
  - README.md
  - Tutorials: [docs/tutorials/molecule.md, docs/tutorials/training.md, docs/tutorials/qaoa.md, docs/tutorials/embedding.md]
  - Tasks: [docs/chemistry.md, docs/qaoa.md, docs/training.md, docs/variational.md, docs/optimizers.md, docs/physics.md,
            docs/noise.md, docs/dynamic-circuits.md, docs/sectors.md, docs/wide-circuits.md, docs/clusters.md,
            docs/linear-algebra.md]
  - Interfaces: [docs/commands.md, docs/python.md, docs/python-reference.md, docs/frameworks.md,
                 docs/cpp.md, docs/c.md]
  - Files: [docs/formats.md, docs/openqasm.md, docs/data-files.md, docs/converting.md, docs/gates.md, docs/limits.md]
  - The project: [docs/building.md, docs/performance.md, docs/benchmarks.md, docs/testing.md, docs/architecture.md,
                  docs/compatibility.md, docs/glossary.md, CHANGELOG.md, CONTRIBUTING.md]

"""The documentation site: `sphinx-build -W -c docs . site`.

Its source is the repository's root, so that one relative link serves both the site and the files.
"""

import inspect
import re
from pathlib import Path

from docutils import nodes
from docutils.utils.math.latex2mathml import tex2mathml

project = "exactev"
author = copyright = "The exactev authors"
extensions = ["myst_parser", "sphinx.ext.autodoc"]

root_doc = "docs/index"
include_patterns = ["docs/*", "examples/gallery/README.md", "proofs/README.md", "CHANGELOG.md", "CONTRIBUTING.md"]
exclude_patterns = [".*", "site"]
myst_enable_extensions = ["colon_fence", "dollarmath"]
myst_heading_anchors = 3
smartquotes = False  # it would turn an option's two hyphens into a dash

default_role = "code"
autodoc_default_options = {"members": True, "undoc-members": True, "member-order": "bysource"}
autodoc_typehints = "none"

html_theme = "furo"
html_title = project
html_extra_path = ["index.html"]
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_copy_source = False
html_math_renderer = "mathml"  # typeset here, so that the site loads nothing from elsewhere


MANUAL = "".join(page.read_text(encoding="utf-8") for page in Path(__file__).parent.glob("*.md"))
MEMBERS = set(re.findall(r"[.`](\w+)", MANUAL))
CALLED = set(re.findall(r"(?:[.`]|= |>>> )(\w+)\(", MANUAL))


def skip_internal_member(app, what, name, member, skip, options):
    """The packages share some members that are not for users. The public ones are those that the manual names."""
    return True if what == "class" and name not in MEMBERS and not name.isupper() else None


def class_signature(app, what, name, documented, options, signature, returns):
    """Users make only the classes that the manual calls, and `Likelihood.__new__` hides the arguments."""
    if what != "class":
        return None
    if documented.__name__ not in CALLED:
        return "", None
    _, *parameters = inspect.signature(documented.__init__).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters])), None


def write_mathml(writer, node):
    is_block = isinstance(node, nodes.math_block)
    mathml = tex2mathml(node.astext(), as_block=is_block)
    mathml = mathml.replace("<mo>&ApplyFunction;", '<mo rspace="0.17em">&ApplyFunction;')  # or "log x" reads "logx"
    writer.body.append(f'<div class="math">{mathml}</div>' if is_block else mathml)
    raise nodes.SkipNode


def setup(app):
    app.connect("autodoc-skip-member", skip_internal_member)
    app.connect("autodoc-process-signature", class_signature)
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))

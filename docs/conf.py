"""Sphinx settings for `make site`."""

from pathlib import Path

HERE = Path(__file__).parent

project = html_title = "Graph Representation Learning"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx.ext.mathjax",
    "sphinx-mathjax-offline",
    "sphinx_copybutton",
    "tools.book.formulas",
    "tools.book.links",
    "tools.book.search",
]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
myst_dmath_double_inline = True
nb_execution_mode = "off"
mathjax3_config = {"options": {"menuOptions": {"settings": {"inTabOrder": False}}}}

autodoc_member_order = "bysource"
autodoc_default_options = {"no-index-entry": True}  # search has its own list of the entries
autodoc_typehints = "none"
napoleon_use_ivar = True
napoleon_use_rtype = False
strip_signature_backslash = True  # keeps the closing underscore of classes_
toc_object_entries_show_parents = "hide"

copybutton_selector = "div.highlight:not(.output *) pre"
copybutton_exclude = ".gp, .go"  # an example's prompts and results

html_theme = "sphinx_book_theme"
html_theme_options = {
    "show_toc_level": 2,
    "use_download_button": False,  # it would offer the page's source, and not the stored notebook
    "use_fullscreen_button": False,
    "back_to_top_button": False,
    "footer_content_items": [],
    "search_bar_text": "Search the book",
}
html_context = {"default_mode": "auto"}
templates_path = ["_templates"]
html_css_files = ["book.css", "sliders.css"]
html_js_files = ["book.js", "sliders.js"]
html_static_path = [f"_static/{name}" for name in [*html_css_files, *html_js_files]]
html_search_scorer = str(HERE / "ranking.js")
html_show_copyright = html_copy_source = html_use_index = html_domain_indices = False
html_show_search_summary = False  # it fetches pages, which a browser refuses to do from disk

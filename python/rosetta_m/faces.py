"""Text that Jupyter shows as the picture or the page that it is."""

import html


class Svg(str):
    def _repr_svg_(self) -> str:
        return str(self)


class Page(str):
    def _repr_html_(self) -> str:
        """In a frame, so that its styles, keys and scripts stay apart from the notebook's."""
        return (
            f'<iframe title="The faces of an M program" sandbox="allow-scripts" srcdoc="{html.escape(self)}"'
            ' style="width: 100%; height: 44em; border: 0"></iframe>'
        )

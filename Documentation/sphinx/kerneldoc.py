# SPDX-License-Identifier: GPL-2.0
"""The kernel-doc directive, as far as this manual uses it: it runs kerneldoc_program."""

import subprocess
from pathlib import Path

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective


class KernelDoc(SphinxDirective):
    required_arguments = 1
    option_spec = {"export": directives.flag}

    def run(self) -> list[nodes.Node]:
        source = str(Path(self.env.srcdir).parent / self.arguments[0])
        command = [self.config.kerneldoc_program, "-rst", "-sphinx-version", "3.4"]
        if "export" in self.options:
            command.append("-export")
        result = subprocess.run([*command, source], capture_output=True, text=True, check=False)
        if result.returncode or result.stderr or not result.stdout.strip():
            raise self.error(f"kernel-doc failed on {source}: {result.stderr}")
        node = nodes.section()
        self.state.nested_parse(StringList(result.stdout.expandtabs().splitlines(), source), 0, node)
        return list(node.children)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("kerneldoc_program", "kernel-doc", "env")
    app.add_directive("kernel-doc", KernelDoc)
    return {"parallel_read_safe": True}

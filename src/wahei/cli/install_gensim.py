"""`wahei install-gensim`."""

import click

from wahei.vectors import gensim_setup


@click.command()
def install_gensim() -> None:
    """Build and install gensim, for CBOW and fastText. Needs a C and C++ compiler."""
    gensim_setup.install_gensim()

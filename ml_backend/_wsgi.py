"""What `label-studio-ml start ml_backend` runs: `e2l-studio serve`, with the same options."""

import typer

from ml_backend.commands.serve import serve

if __name__ == "__main__":
    typer.run(serve)

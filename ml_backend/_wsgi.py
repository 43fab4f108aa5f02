"""What `label-studio-ml start ml_backend` runs: `e2l-studio serve`, with the same options."""

import typer

from ml_backend.commands.main import serve

if __name__ == "__main__":
    typer.run(serve)

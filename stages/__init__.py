"""The stages of dvc.yaml. Each module is run as `python -m wahei.stages.NAME` in the project directory."""

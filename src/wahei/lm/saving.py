"""Writing a trained model as an ordinary Hugging Face directory."""

from collections.abc import Iterable

from wahei.io.outputs import Output, check_output, write_output_directory
from wahei.io.text_files import FilePath
from wahei.lm.loading import LanguageModel, suppress_library_logs


def save_language_model(model: LanguageModel, path: FilePath, *, force: bool = False) -> None:
    """Write `model` to `path`. `force` allows overwriting unrecognized or modified files."""
    with (
        write_output_directory(check_language_model_output(path, force=force)) as directory,
        suppress_library_logs(),
    ):
        model.network.save_pretrained(directory)
        model.tokenizer.save_pretrained(directory)


def check_language_model_output(
    path: FilePath, *, inputs: Iterable[object] = (), force: bool = False
) -> Output:
    """Return the result of `check_output` for the Hugging Face directory `path`, `inputs` and `force`."""
    return check_output(path, "language model", inputs=inputs, force=force, is_directory=True)

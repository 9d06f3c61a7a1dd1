import pytest

from helpers.review_fixtures import ReviewServer, write_entry_model


@pytest.fixture(scope="package")
def model_directory(tmp_path_factory):
    return write_entry_model(tmp_path_factory.mktemp("web") / "model")


@pytest.fixture
def start_server(model_directory, tmp_path):
    """Return a function that starts a server. All servers of a test share one store."""
    servers = []

    def start_server(port=0):
        servers.append(ReviewServer(model_directory, tmp_path / "store.sqlite", port))
        return servers[-1]

    yield start_server
    for server in servers:
        server.kill()

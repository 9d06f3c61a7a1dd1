"""The routes of the review page. Handlers run one at a time on the event loop, and long work in threads."""

from collections.abc import Awaitable, Callable
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from wahei.lexicon.edits import MAX_TERM_LENGTH, Edit, Term
from wahei.lexicon.entry_view import Filter, Kind, Status
from wahei.lexicon.publishing import create_export
from wahei.lexicon.session import ReviewSession
from wahei.text.language_codes import format_language_tag, get_english_name
from wahei.text.manipuri import Script
from wahei.utils.errors import WaheiError
from wahei.web.security import SameOriginMiddleware

type Side = Literal[0, 1]

_MAX_BODY_BYTES = 64 << 20


class _SideRequest(msgspec.Struct, kw_only=True):
    side: Side = 0


class _ListRequest(_SideRequest):
    query: Annotated[str, msgspec.Meta(max_length=MAX_TERM_LENGTH)] = ""
    status: Status = "open"
    kind: Kind = "all"
    limit: Annotated[int, msgspec.Meta(ge=1, le=100_000)] = 40


class _EntryRequest(_SideRequest):
    word: Term
    translation: str = ""


class _EditRequest(_SideRequest):
    headword: Term
    edit: Edit


class _ExportRequest(_SideRequest):
    format: Literal["html", "lift", "tbx", "csv", "json", "xlsx"]
    script: Script | None = None


class _ImportRequest(msgspec.Struct):
    name: Annotated[str, msgspec.Meta(pattern=r"^[^/\\:\x00]+\.\w+$", max_length=255)]


def create_app(session: ReviewSession) -> Starlette:
    """Return the application that serves the page and the JSON API of `session`."""

    def create_route(
        method: str, name: str, handler: Callable[[ReviewSession, Request], Awaitable[object]]
    ) -> Route:
        """Return the route `method` /api/`name`, which calls `handler` and encodes its result or error."""

        async def respond(request: Request) -> Response:
            try:
                session.refresh()
                result = await handler(session, request)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                return _encode_response({"error": f"invalid request: {error}"}, 400)
            except (WaheiError, OSError) as error:
                return _encode_response({"error": str(error)}, 409)
            return result if isinstance(result, Response) else _encode_response(result)

        return Route(f"/api/{name}", respond, methods=[method])

    routes = [
        create_route("GET", "status", _get_status),
        create_route("GET", "entries", _list_entries),
        create_route("GET", "entry", _get_entry),
        create_route("GET", "examples", _list_examples),
        create_route("GET", "export", _export_dictionary),
        create_route("POST", "edit", _edit_entry),
        create_route("POST", "undo", _undo_action),
        create_route("POST", "import", _import_spreadsheet),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(SameOriginMiddleware)])


async def _get_status(session: ReviewSession, request: Request) -> object:
    view = session.views[_parse_query(request, _SideRequest).side]
    reviewed_count, coverage = view.compute_progress()
    return {
        "languages": [
            {"name": get_english_name(language) or language, "tag": format_language_tag(language)}
            for language in session.languages
        ],
        "has_two_scripts": any(item.model.source_words.settings.two_scripts for item in session.views),
        "store": str(session.store.path),
        "revision": session.index.revision,
        "model_version": session.model_version,
        "is_retraining": session.retrainer.is_running,
        "retraining_error": session.retrainer.error,
        "reviewed_count": reviewed_count,
        "coverage": coverage,
    }


async def _list_entries(session: ReviewSession, request: Request) -> object:
    """Return the requested side's entries or, with a query, the matches of both sides interleaved."""
    parsed, views = _parse_query(request, _ListRequest), session.views
    entry_filter = Filter(parsed.status, parsed.kind)
    if not (query := parsed.query.strip()):
        return {"entries": views[parsed.side].list_entries(entry_filter, parsed.limit)}
    results = (
        views[side].search_entries(query, entry_filter, parsed.limit)
        for side in (parsed.side, 1 - parsed.side)
    )
    return {"entries": list(filter(None, chain.from_iterable(zip_longest(*results))))[: parsed.limit]}


async def _get_entry(session: ReviewSession, request: Request) -> object:
    parsed = _parse_query(request, _EntryRequest)
    return session.views[parsed.side].get_entry(parsed.word)


async def _list_examples(session: ReviewSession, request: Request) -> object:
    parsed = _parse_query(request, _EntryRequest)
    examples, is_aligned = session.views[parsed.side].list_examples(parsed.word, parsed.translation)
    return {"examples": examples, "is_aligned": is_aligned}


async def _edit_entry(session: ReviewSession, request: Request) -> object:
    parsed = msgspec.json.decode(await _read_body(request), type=_EditRequest)
    headword = session.apply_edit(parsed.side, parsed.headword, parsed.edit)
    return session.views[parsed.side].get_entry(headword)


async def _undo_action(session: ReviewSession, request: Request) -> object:
    changes = session.undo()
    return {"entry": session.views[changes[0].side].get_entry(changes[0].word) if changes else None}


async def _import_spreadsheet(session: ReviewSession, request: Request) -> object:
    with TemporaryDirectory() as directory:
        path = Path(directory, _parse_query(request, _ImportRequest).name)
        path.write_bytes(await _read_body(request))
        try:
            decisions = await run_in_threadpool(session.read_spreadsheet, path)
        except WaheiError as error:
            raise WaheiError(str(error).replace(str(path), path.name)) from error
    new_count, changed_count = session.import_decisions(decisions)
    return {"new_count": new_count, "changed_count": changed_count}


async def _export_dictionary(session: ReviewSession, request: Request) -> object:
    parsed = _parse_query(request, _ExportRequest)

    def build_content() -> bytes:
        with TemporaryDirectory() as directory:
            path = Path(directory, f"dictionary.{parsed.format}")
            create_export(
                session.views[parsed.side].model,
                path,
                session.store.path,
                script=parsed.script,
                reviewed_only=parsed.format != "xlsx",
                retrain=False,
            ).write()
            return path.read_bytes()

    return Response(await run_in_threadpool(build_content), media_type="application/octet-stream")


def _parse_query[Parsed](request: Request, request_type: type[Parsed]) -> Parsed:
    return msgspec.convert(dict(request.query_params), request_type, strict=False)


async def _read_body(request: Request) -> bytearray:
    """Return the body of `request`. Raise a `WaheiError` if it exceeds `_MAX_BODY_BYTES`."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            raise WaheiError(f"the request exceeds the limit of {_MAX_BODY_BYTES >> 20} MiB")
    return body


def _encode_response(content: object, status_code: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status_code, media_type="application/json")

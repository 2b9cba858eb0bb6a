"""The map page and the JSON endpoint. No text is logged or kept."""

import asyncio
import logging
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from isogloss import __version__
from isogloss.config import Metric
from isogloss.config.limits import MAX_TEXT_CHARACTERS
from isogloss.config.strict import Strict
from isogloss.dialects.explanation import Answer, answers
from isogloss.errors import InputError
from isogloss.models.base import Model
from isogloss.web.guard import Guard, is_loopback
from isogloss.web.page import Format, Page
from isogloss.web.views import Asked

logger = logging.getLogger(__name__)

MAX_TEXTS = 10_000
_TEXTS_PER_TURN, _ATLAS_TEXTS_PER_TURN = 1000, 10_000
_OTHER_MODEL = "The server now has another model. Load the page again."


class Batch(Strict):
    texts: list[Annotated[str, Field(strict=True, max_length=MAX_TEXT_CHARACTERS)]] = Field(
        max_length=MAX_TEXTS, fail_fast=True
    )
    metric: Metric | None = None
    """What the point aims at, for an atlas or a stack. By default, what the model was trained for."""
    balanced: Annotated[bool, Field(strict=True)] | None = None
    """Whether `region` favours rare regions, for an atlas or a stack. By default, as in training."""


class Predictions(BaseModel):
    predictions: list[Answer] = Field(
        description="One for each text, in order. With no map, the point is null."
    )


class Refusal(BaseModel):
    detail: str


def create_app(model: Model, name: str | None = None) -> FastAPI:
    """`name` is what the page calls the model. By default, that is its kind."""
    # FastAPI's own pages of documentation load their scripts from another host.
    app = FastAPI(title="isogloss", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.add_exception_handler(InputError, _refuse)
    # Models are not safe to share between threads, so requests take turns on one.
    worker = ThreadPoolExecutor(1)
    turn = _ATLAS_TEXTS_PER_TURN if model.kind == "atlas" else _TEXTS_PER_TURN

    async def in_turn(work: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.wrap_future(worker.submit(work, *arguments))

    @app.post(
        "/predict", response_model=Predictions, responses={code: {"model": Refusal} for code in (413, 422)}
    )
    async def predict(batch: Batch) -> Response:
        """Locate a batch of posts. What the model does not know is null."""
        found = []
        for start in range(0, len(batch.texts), turn):
            texts = batch.texts[start : start + turn]
            found += await in_turn(answers, model, texts, batch.metric, batch.balanced)
        return Response(Predictions(predictions=found).model_dump_json(), media_type="application/json")

    page = worker.submit(Page, model, name or model.kind).result()

    def current(asked: Asked) -> Asked:
        """A page from before a restart would draw this model's answers on another model's map."""
        if asked.page != page.fingerprint:
            raise HTTPException(409, _OTHER_MODEL)
        return asked

    @app.post("/view", include_in_schema=False)
    async def view(asked: Asked) -> Response:
        return JSONResponse(await in_turn(page.show, current(asked)))

    @app.post("/save/{ending}", include_in_schema=False)
    async def save(ending: Format, asked: Asked) -> Response:
        content = await in_turn(page.save, current(asked), ending)
        return Response(content, media_type="application/octet-stream")

    for path, (content, media_type) in page.files.items():
        app.add_route(path, _fixed(content, media_type), include_in_schema=False)
    return app


def _fixed(content: str, media_type: str) -> Callable[[Request], Response]:
    return lambda _: Response(content, media_type=media_type)


def _refuse(_: Request, error: Exception) -> Response:
    """One message, where FastAPI's own would repeat the whole request."""
    if not isinstance(error, RequestValidationError):
        return JSONResponse({"detail": str(error)}, 422)
    fault = error.errors()[0]
    if fault["type"] == "json_invalid" or len(fault["loc"]) == 1:
        message = 'Send a JSON object such as {"texts": ["a post"]}, with Content-Type: application/json.'
    else:
        message = f"{'.'.join(map(str, fault['loc'][1:])):.80}: {fault['msg']}."
    return JSONResponse({"detail": message}, 422)


def serve(model: Model, host: str, port: int, name: str | None = None) -> None:
    """Print the address, and answer until interrupted. Port 0 takes any free one."""
    with _listen(host, port) as listener:
        server = uvicorn.Server(
            uvicorn.Config(create_app(model, name), log_level="warning", access_log=False)
        )
        address, port = listener.getsockname()[:2]
        if not is_loopback(address):
            logger.warning("Anyone who can reach this machine can use the model: there is no password.")
        address = f"[{address}]" if ":" in address else address
        print(f"Open http://{address}:{port}/ in a browser. Ctrl+C stops the server.", flush=True)
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not host:
        raise InputError("The host is empty. Give 127.0.0.1 for this machine alone, or 0.0.0.0 for any.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        reason = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0].rstrip(".")
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}. Choose another.") from None
    # Without it, each answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

"""A page of your own with the composer in it: PASSWORD=… uvicorn --app-dir examples/embedded app:app"""

import base64
import os
import secrets
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse

import atref
from atref.web import create_app

LOGIN = b"Basic " + base64.b64encode(f"me:{os.environ['PASSWORD']}".encode())

app = FastAPI()
app.mount("/atref", create_app(atref.Workspace("."), token=None))


# It has to be middleware: FastAPI's dependencies do not reach a mounted app.
@app.middleware("http")
async def require_login(request: Request, call_next):
    if secrets.compare_digest(request.headers.get("authorization", "").encode(), LOGIN):
        return await call_next(request)
    return Response(status_code=401, headers={"WWW-Authenticate": "Basic"})


@app.get("/")
def page():
    return FileResponse(Path(__file__).with_name("index.html"))

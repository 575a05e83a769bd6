"""The services that `benchmarks.service` compares with. Each `*_app` function makes one.

They are tuned as a competent user would tune them: async routes, uvloop, httptools, no access
log, frozen start-up objects, and only features that have a weight.
"""

import gc

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel

RANKED = 5


class RankedAct(BaseModel):
    act: str
    prob: float


class Answer(BaseModel):
    act: str
    confidence: float
    ranking: list[RankedAct]


def answer(acts, probs, kind=Answer, **more):
    ranking = [RankedAct(act=act, prob=prob) for act, prob in zip(acts, probs, strict=True)]
    return kind(act=ranking[0].act, confidence=ranking[0].prob, ranking=ranking, **more)


def best_of(acts, probs):
    order = (-probs).argsort()[:RANKED]
    return answer(acts[order].tolist(), probs[order].tolist())


def app_of(classify):
    app = FastAPI()
    app.post("/classify")(classify)
    gc.freeze()
    return app


def floor_app():
    async def classify(request: Request) -> Response:
        await request.body()
        return Response(b"{}", media_type="application/json")

    return app_of(classify)

"""Made-up JSON in the shapes that recognisers give."""


def alternatives(*entries):
    """Each entry is a transcript, or a transcript and its confidence."""
    keys = ("transcript", "confidence")
    pairs = [(entry,) if isinstance(entry, str) else entry for entry in entries]
    return {"alternatives": [dict(zip(keys, pair, strict=False)) for pair in pairs]}


def google(*texts, **keys):
    return {"results": [alternatives(text) | keys for text in texts]}


def watson(*texts, final=True):
    return google(*texts, final=final) | {"result_index": 0}


def azure(*entries, **keys):
    nbest = [{"Lexical": text, "Display": "Other.", "Confidence": c} for text, c in entries]
    return {"RecognitionStatus": "Success", "NBest": nbest, **keys}


def azure_fast(*entries):
    phrases = [{"text": text, "confidence": confidence} for text, confidence in entries]
    return {"combinedPhrases": [{"text": " ".join(t for t, _ in entries)}], "phrases": phrases}


def aws_event(text, partial=False, **keys):
    result = {"IsPartial": partial, "Alternatives": [{"Transcript": text, "Items": []}], **keys}
    return {"Transcript": {"Results": [result]}}


def aws_job(text, **results):
    return {"status": "COMPLETED", "results": {"transcripts": [{"transcript": text}], **results}}


def aws_alternative(*scored):
    items = [{"type": "pronunciation", "content": w, "confidence": str(c)} for w, c in scored]
    return {"transcript": " ".join(word for word, _ in scored), "items": items}


def aws_channel(text):
    return {"items": [{"alternatives": [{"content": word}]} for word in text.split()]}


def deepgram(text, final=True, **keys):
    return {"type": "Results", "is_final": final, "channel": alternatives((text, 0.9)), **keys}


def flux(text, event):
    return {"type": "TurnInfo", "event": event, "transcript": text, "end_of_turn_confidence": 0.1}


def whisper(*texts, **scores):
    return {"text": "".join(texts), "segments": [{"text": text, **scores} for text in texts]}


def whisper_cpp(*texts, prob=0.9):
    mark = {"text": "[_BEG_]", "p": 0.2}
    parts = [{"text": text, "tokens": [mark, {"text": text, "p": prob}]} for text in texts]
    return {"result": {"language": "en"}, "transcription": parts}


def google_batch(*files):
    return {"done": True, "response": {"results": {f"gs://b/{n}": f for n, f in enumerate(files)}}}


DSTC = {
    "output": {"dialog-acts": [{"act": "request", "slots": [["slot", "food"]]}]},
    "input": {
        "live": {"asr-hyps": [{"asr-hyp": "live words", "score": -0.1}]},
        "batch": {
            "asr-hyps": [{"asr-hyp": "thai food", "score": -1}, {"asr-hyp": "tie", "score": -2}],
            "cnet": [{"arcs": [{"word": "thai", "score": -0.5}, {"word": "!null", "score": -1}]}],
        },
    },
}
BINS = [
    {"alternatives": [{"word": "thai", "confidence": 0.6}, {"word": "tie", "confidence": 0.3}]},
    {"alternatives": [{"word": "food", "confidence": 0.9}, {"word": "<eps>", "confidence": 0.1}]},
]
THAI_FOOD = [
    ("vosk", {"text": " thai [unk] food"}),
    ("vosk", {"alternatives": [{"text": "thai food", "confidence": 197.5}]}),
    ("vosk", [{"partial": "tie"}, {"text": "thai"}, {"text": "food"}, {"partial": ""}]),
    ("google", google(("Thai", 0.9), " food.")),
    ("google", {"name": "7", "done": True, "response": google("thai", "food")}),
    ("google", google_batch({"inline_result": {"transcript": google("thai food")}})),
    ("google", google_batch({"transcript": google("thai food"), "error": {"code": 0}})),
    ("google", [google("no"), google("thai food", isFinal=True, channelTag=1)]),
    ("google", [google("tie", stability=0.9), google("thai food", isFinal=True), {}]),
    ("google", [{"speechEventType": "SPEECH_ACTIVITY_BEGIN"}, google("thai food", is_final=True)]),
    ("google", [google("thai food", channelTag=1), google("Thai food.", channelTag=2)]),
    ("google", {"results": [{}, {"alternatives": [{}]}, alternatives("thai food")]}),
    ("azure", {"RecognitionStatus": "Success", "DisplayText": "Thai food.", "Offset": "9"}),
    ("azure", [{"Text": "tie", "Offset": 1}, azure(("thai", 0.9)), azure(("food", 0.9))]),
    ("azure", [azure(("thai food", 0.9)), {"RecognitionStatus": "EndOfDictation"}]),
    ("azure", {"recognizedPhrases": [{"nBest": [{"lexical": "thai food", "confidence": 0.9}]}]}),
    ("azure", {"RecognizedPhrases": [azure(("thai food", 0.9), Channel=1)]}),
    ("azure", azure(("thai food", 0.9), RecognitionStatus=0)),
    ("azure", [{"context": {"serviceTag": "7"}}, {"Offset": 1}, azure(("thai food", 0.9)), {}]),
    ("azure", azure_fast(("Thai", 0.9), ("food.", 0.8))),
    ("transcribe", aws_job("Thai food.")),
    ("transcribe", aws_job("", segments=[alternatives("Thai", "Tie"), alternatives("food")])),
    ("transcribe", aws_job("", segments=[{"alternatives": [aws_alternative(("thai food", 1))]}])),
    ("transcribe", [aws_event("Tie", partial=True), aws_event("Thai"), aws_event("[PII] food")]),
    ("transcribe", {"TranscriptEvent": aws_event("Thai *** food")}),
    ("watson", watson("thai %HESITATION ", "D_エー food ")),
    ("watson", google("thai food", final=True, word_alternatives=BINS)),
    ("watson", [{"state": "listening"}, watson("tie", final=False), watson("thai", "food")]),
    ("watson", {"id": "7", "status": "completed", "results": [watson("thai", "food")]}),
    ("deepgram", {"results": {"channels": [alternatives(""), alternatives("Thai food.")]}}),
    ("deepgram", [deepgram("tie", final=False), deepgram("thai"), deepgram("food")]),
    ("deepgram", [deepgram("thai food"), {"type": "UtteranceEnd", "channel": [0, 1]}]),
    ("deepgram", [{"type": "ConfigureSuccess"}, flux("thai food", "EndOfTurn"), {"type": "New"}]),
    ("deepgram", [flux("thai", "EagerEndOfTurn"), flux("thai food", "EndOfTurn")]),
    ("whisper", {"text": " (soft music) Thai food. [ Silence ]"}),
    ("whisper", whisper(" Thai", " food.", no_speech_prob=0.7, avg_logprob=-0.2)),
    ("whisper", whisper(" Thai", " food.")["segments"]),
    ("whisper", whisper_cpp(" Thai", " food.")),
    ("whisper", {"text": "Thai food.", "logprobs": [{"token": "Thai", "logprob": -0.1}]}),
    ("twilio", {"CallSid": "CA7", "SpeechResult": "Thai food.", "Confidence": "0.9"}),
    ("twilio", {"SpeechResult": ["Thai food."], "Digits": [""], "Confidence": [""]}),
    ("twilio", [{"UnstableSpeechResult": "tie"}, {"SpeechResult": "thai food"}]),
    ("dstc", DSTC),
]

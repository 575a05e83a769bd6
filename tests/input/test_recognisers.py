import copy
import itertools
import json
import math
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact import Item, TooLargeError, TurnError
from dialact.input.recognisers import ENGINES, likely_engine, read_recogniser
from payloads import (
    BINS,
    DSTC,
    THAI_FOOD,
    alternatives,
    aws_alternative,
    aws_channel,
    aws_event,
    aws_job,
    azure,
    azure_fast,
    deepgram,
    flux,
    google,
    google_batch,
    watson,
    whisper,
    whisper_cpp,
)


def heard(engine, payload):
    return {" ".join(h.words): h.prob for h in read_recogniser(engine, payload).hypotheses}


def best(engine, payload):
    return " ".join(read_recogniser(engine, payload).words)


@pytest.mark.parametrize(("engine", "payload"), THAI_FOOD)
def test_every_envelope_gives_its_words_parsed_or_as_text(engine, payload):
    assert best(engine, payload) == "thai food"
    assert read_recogniser(engine, payload).final
    marked = "\ufeff" + json.dumps(payload, indent=2)
    turn = read_recogniser(engine, payload)
    assert read_recogniser(engine, marked) == read_recogniser(engine, marked.encode()) == turn


@pytest.mark.parametrize(
    ("engine", "payload"),
    [
        ("vosk", {"text": ""}),
        ("vosk", {"alternatives": []}),
        ("google", {}),
        ("google", []),
        ("google", {"results": []}),
        ("google", {"totalBilledTime": "3s"}),
        ("google", {"metadata": {"totalBilledDuration": "3s"}}),
        ("google", {"name": "7", "done": True, "response": {"@type": "Response"}}),
        ("azure", {"RecognitionStatus": "InitialSilenceTimeout"}),
        ("azure", [{"Text": "yes", "Offset": 1}, {"RecognitionStatus": "NoMatch"}]),
        ("azure", azure(("", 0.0), ("yes", 0.86))),
        ("azure", {"recognizedPhrases": []}),
        ("azure", {"RecognitionStatus": 2}),
        ("azure", azure_fast()),
        ("whisper", whisper_cpp()),
        ("twilio", "CallSid=CA7&FinishedOnKey=&msg=Gather+End"),
        ("twilio", "CallSid=CA7&CallStatus=in-progress"),
        ("transcribe", aws_job("", items=[])),
        ("transcribe", {"Transcript": {"Results": []}}),
        ("watson", watson()),
        ("watson", {"error": "No speech detected for 30s.", "code": 400}),
        ("deepgram", deepgram("")),
        ("whisper", whisper(" [BLANK_AUDIO]")),
        ("whisper", whisper(" Thank you.", no_speech_prob=0.9, avg_logprob=-0.8)),
        ("dstc", {"input": {"live": {"asr-hyps": []}}}),
    ],
)
def test_no_speech_is_silence(engine, payload):
    assert heard(engine, payload) == {"": 1.0}
    assert read_recogniser(engine, payload).final


@pytest.mark.parametrize(
    ("engine", "payload", "words"),
    [
        ("vosk", {"partial": ""}, ""),
        ("vosk", [{"text": "not"}, {"partial": "tie"}, {"partial": "thai food"}], "not thai food"),
        ("vosk", [{"text": "not"}, {"partial": "thai"}, {"partial": ""}], "not"),
        ("google", google("thai", is_final=False), "thai"),
        ("google", [google("a", stability=0.1), google("thai", " food", stability=1)], "thai food"),
        ("google", [google("not", isFinal=True, channelTag=1), google("thai")], "not thai"),
        ("google", [{"speechEventType": "SPEECH_ACTIVITY_BEGIN"}, google("thai")], "thai"),
        ("google", [google("a", channelTag=1), google("", isFinal=True, channelTag=2)], "a"),
        ("azure", [{"Text": "thai", "Offset": 1}, {"Offset": 9}], "thai"),
        ("transcribe", aws_event("", True), ""),
        ("transcribe", [aws_event("thai", True), {"Transcript": {"Results": []}}], "thai"),
        ("transcribe", [aws_event("a", True, ChannelId="0"), aws_event("", ChannelId="1")], "a"),
        ("watson", watson("thai", final=False), "thai"),
        ("deepgram", [deepgram("not"), deepgram("thai", final=False)], "not thai"),
        (
            "deepgram",
            [deepgram("thai", False, channel_index=[0, 2]), deepgram("", channel_index=[1, 2])],
            "thai",
        ),
        ("deepgram", [flux("tie", "Update"), flux("thai", "EagerEndOfTurn")], "thai"),
        ("twilio", "CallSid=CA7&StableSpeechResult=&UnstableSpeechResult=thai", "thai"),
        ("twilio", "StableSpeechResult=thai&UnstableSpeechResult=+food", "thai food"),
        ("twilio", "StableSpeechResult=thai&UnstableSpeechResult=thai+food", "thai food"),
    ],
)
def test_an_interim_result_is_a_partial_turn_with_the_latest_words(engine, payload, words):
    turn = read_recogniser(engine, payload)
    assert (" ".join(turn.words), turn.final) == (words, False)


@pytest.mark.parametrize(
    ("engine", "payload", "reason"),
    [
        ("vosk", b"<result/>", "JSON"),
        ("azure", {"RecognitionStatus": 6}, "TooManyRequests"),
        ("twilio", "CallSid=CA7&CallStatus=ringing", "'ringing'"),
        ("twilio", "CallSid=CA7&CallStatus=completed&Digits=", "'completed'"),
        ("twilio", "CallSid=CA7&CallStatus=in-progress&CallbackSource=x", "a call's status"),
        ("twilio", "CallSid=CA7&RecordingUrl=x&Digits=1", "a recording"),
        ("twilio", "CallSid=CA7&DialCallStatus=busy", "Dial"),
        ("twilio", "CallSid=CA7&Digits=hangup", "keys of a telephone"),
        ("twilio", "MessageSid=SM7&Body=yes", "`SpeechResult`"),
        ("twilio", "thai food", "`SpeechResult`"),
        ("twilio", b"SpeechResult=caf%E9", "UTF-8"),
        ("twilio", "SpeechResult=a&Confidence=90", "Confidence: .* from 0 to 1"),
        ("twilio", "a=b&" * 2000, "at most 1000 fields"),
        ("google", {"speechEventType": "END_OF_SINGLE_UTTERANCE"}, "event"),
        ("google", {"name": "7"}, "unfinished"),
        ("google", {"done": True, "error": {"code": 3, "message": "Bad rate"}}, "Bad rate"),
        ("google", google_batch({"error": {"code": 5, "message": "No file"}}), "No file"),
        ("google", google_batch({"cloudStorageResult": {"uri": "gs://b/out"}}), "not inline"),
        ("google", google_batch({}, {}), "2 audio files"),
        ("google", google(("thai", -3.2)), r"alternatives\[0\].confidence: .* from 0 to 1"),
        ("google", [google("hello", channelTag=1), google("thai", channelTag=2)], "2 audio chan"),
        ("azure", {"RecognitionStatus": "TooManyRequests"}, "TooManyRequests"),
        ("azure", {"self": "transcriptions/7", "status": "Running"}, "Running"),
        ("transcribe", aws_job("") | {"status": "FAILED"}, "FAILED"),
        ("transcribe", {"TranscriptionJob": {"TranscriptionJobStatus": "QUEUED"}}, "QUEUED"),
        ("transcribe", {"Message": "Your request timed out"}, "timed out"),
        (
            "transcribe",
            aws_job("a b", channel_labels={"channels": [aws_channel("a"), aws_channel("b")]}),
            "2 audio channels",
        ),
        ("watson", {"id": "7", "status": "processing"}, "processing"),
        ("watson", {"error": "Unauthorized", "code": 401}, "Unauthorized"),
        ("deepgram", {"request_id": "7"}, "unfinished"),
        ("deepgram", {"err_code": "Bad Request", "err_msg": "corrupt data"}, "corrupt data"),
        ("deepgram", {"type": "Error", "description": "Timed out"}, "Timed out"),
        ("whisper", {"error": {"message": "Invalid file"}}, "Invalid file"),
        ("whisper", whisper(" so so so", compression_ratio=9), "repeats itself"),
        ("dstc", {"turns": [DSTC]}, "one of its turns"),
        ("dstc", {"input": {}}, "`batch` or `live`"),
        ("kaldi", {}, "choose from vosk, google"),
    ],
)
def test_what_is_no_turn_is_refused_with_the_reason(engine, payload, reason):
    with pytest.raises(TurnError, match=reason):
        read_recogniser(engine, payload)


@pytest.mark.parametrize(("owner", "payload"), THAI_FOOD)
def test_another_engines_json_is_refused(owner, payload):
    # A bare `text` is all that either of these two need send.
    alike = {"vosk", "whisper"} if owner in ("vosk", "whisper") else {owner}
    for engine in set(ENGINES) - alike:
        with pytest.raises(TurnError):
            read_recogniser(engine, payload)


def test_a_refusal_names_the_engine_that_fits():
    with pytest.raises(TurnError, match=r"not google's JSON.*reads as watson"):
        read_recogniser("google", watson("thai"))


def test_vosk_scores_are_log_likelihoods():
    scored = [{"text": "thai", "confidence": 812.0}, {"text": "tie", "confidence": 811.0}]
    expected = {"thai": math.e / (math.e + 1), "tie": 1 / (math.e + 1)}
    assert heard("vosk", {"alternatives": scored}) == pytest.approx(expected)


def test_the_engines_first_choice_outranks_a_higher_confidence():
    probs = heard("azure", azure(("hello", 0.9), ("hullo", 0.2), ("hello i", 0.95)))
    assert list(probs) == ["hello", "hello i", "hullo"]


def test_an_unset_score_is_neither_certainty_nor_zero():
    def rival(*first):
        return heard("google", {"results": [alternatives(("thai", *first), ("tie", 0.0))]})["tie"]

    assert 0 < rival(1.0) < rival(0.8) < rival(0.0) == rival() < 0.5


def test_transcribe_weighs_an_alternative_by_its_words_and_not_its_punctuation():
    def rival(confidence, punctuated=False):
        second = aws_alternative(("tie", confidence), ("food", 1))
        if punctuated:
            second["items"].append({"type": "punctuation", "content": ".", "confidence": "0.0"})
        segment = {"alternatives": [aws_alternative(("thai", 0.9), ("food", 1)), second]}
        return heard("transcribe", aws_job("", segments=[segment]))["tie food"]

    assert 0 < rival(0.0) < rival(0.3) == rival(0.3, punctuated=True) < rival(0.8)


def test_watsons_network_spans_its_results_and_leaves_the_rest_to_the_empty_word():
    pairs = zip(("thai", "food"), BINS, strict=True)
    results = [alternatives(w) | {"final": True, "word_alternatives": [b]} for w, b in pairs]
    network = read_recogniser("watson", {"results": results}).network
    assert [bin_.arcs for bin_ in network] == [[(0.6, "thai"), (0.3, "tie")], [(0.9, "food")]]
    assert [bin_.empty for bin_ in network] == pytest.approx([0.1, 0.1])
    del results[1]["word_alternatives"]
    assert read_recogniser("watson", {"results": results}).network is None


def test_a_dstc_turn_prefers_batch_output_and_brings_its_system_act():
    turn = read_recogniser("dstc", DSTC)
    assert turn.context.system_act == (Item("request", "food"),)
    assert turn.network[0].arcs == [(pytest.approx(math.exp(-0.5)), "thai")]
    assert read_recogniser("dstc", DSTC, "reqmore()").context.system_act == (Item("reqmore"),)
    assert best("dstc", {"input": {"live": DSTC["input"]["live"]}}) == "live words"


@given(st.text(st.characters(codec="utf-8"), max_size=30))
def test_twilios_form_reads_as_its_json_does(speech):
    fields = {"CallSid": "CA7", "From": "+15550100", "SpeechResult": speech, "Confidence": "0.5"}
    form = urlencode(fields)
    turn = read_recogniser("twilio", fields)
    assert read_recogniser("twilio", form) == read_recogniser("twilio", f"{form}\r\n".encode())
    assert read_recogniser("twilio", form) == turn


def test_keypad_digits_are_a_turn_without_doubt():
    turn = read_recogniser("twilio", "SpeechResult=&Confidence=0.1&Digits=07302&FinishedOnKey=%23")
    assert (turn.words, turn.confidence) == (("07302",), None)
    assert best("twilio", {"Digits": 0}) == "0"


@pytest.mark.parametrize(
    ("keys", "word"), [("*", "star"), ("#", "hash"), ("*1", "star1"), ("12*50", "12star50")]
)
def test_star_and_hash_are_kept_and_their_digits_are_no_number(keys, word):
    assert best("twilio", urlencode({"Digits": keys})) == word


def test_speech_is_read_although_the_caller_has_hung_up():
    assert best("twilio", "CallSid=CA7&CallStatus=completed&SpeechResult=Bye.") == "bye"


@pytest.mark.parametrize(
    ("data", "engine"),
    [
        (json.dumps(watson("thai")), "watson"),
        (json.dumps([{"partial": "thai"}]), "vosk"),
        ("CallSid=CA7&SpeechResult=thai", "twilio"),
        ('{"text": "thai", "contxt": {}}', None),
        ('{"text": "thai", "context": {}, "language": "en"}', None),
        ('{"text": ', None),
        ("thai food", None),
        ("", None),
    ],
)
def test_an_engine_is_told_from_its_output_but_not_from_a_mistyped_request(data, engine):
    assert likely_engine(data.encode()) == engine


def test_joined_segments_keep_their_spelling_and_offsets():
    spoken = whisper(" (cough) It's Zoë,", " at 7:30 P.M.")
    (joined,) = read_recogniser("whisper", spoken).hypotheses
    assert joined.text == spoken["text"].replace("(cough)", " " * 7)
    rivals = {"results": [alternatives("I'm Zoë.", "I'm Joe."), alternatives("Two, please")]}
    texts = [each.text for each in read_recogniser("google", rivals).hypotheses]
    assert texts == ["I'm Zoë. Two, please", "I'm Joe. Two, please"]


def test_the_time_of_a_turn_joins_the_context_that_it_brings():
    context = read_recogniser("dstc", DSTC, now="2027-01-14T15:45").context
    assert (context.system_act, context.now.hour) == ((Item("request", "food"),), 15)


@pytest.mark.parametrize("now", ["2027-01-14T15:45:00 01:00", "2027-01-14 15:45:00.5 0100"])
def test_a_time_zone_may_have_lost_its_plus_in_a_url(now):
    assert read_recogniser("vosk", {"text": ""}, now=now).context.now.utcoffset().seconds == 3600


@given(st.lists(st.lists(st.floats(0, 9), min_size=1, max_size=4), min_size=2, max_size=4))
def test_joined_rivals_are_the_likeliest_of_all_combinations(scores):
    segments = [
        [{"text": f"s{position}r{rank}", "confidence": c} for rank, c in enumerate(rivals)]
        for position, rivals in enumerate(scores)
    ]
    weights = {
        " ".join(each["text"] for each in path): math.exp(sum(each["confidence"] for each in path))
        for path in itertools.product(*segments)
    }
    top = sorted(weights.values(), reverse=True)[:10]
    probs = heard("vosk", [{"alternatives": rivals} for rivals in segments])
    assert list(probs.values()) == pytest.approx([weight / sum(top) for weight in top])
    assert probs == pytest.approx({text: weights[text] / sum(top) for text in probs})


def test_thousands_of_segments_are_joined_up_to_the_limit_of_a_request():
    segment = alternatives("a", "b", "c")
    assert best("google", {"results": [segment] * 2_000}) == " ".join("a" * 2_000)
    with pytest.raises(TooLargeError):
        read_recogniser("google", {"results": [alternatives("word " * 100)] * 50})
    with pytest.raises(TooLargeError, match="normalisation"):
        read_recogniser("google", {"results": [alternatives("\ufdfa" * 1_000)] * 100})
    with pytest.raises(TooLargeError, match="nested"):
        read_recogniser("google", "[" * 100_000)


def places(value):
    """Every (container, key) in a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


KEYS = sorted({k for _, payload in THAI_FOOD for _, k in places(payload) if isinstance(k, str)})
ODD = [None, True, 0, -1, 1e308, -1e308, 10**400, math.nan, 5e-324, "", "nan", "\ud800", "x" * 300]
JSON = st.recursive(
    st.sampled_from(ODD) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=4,
)


def assert_sound_or_refused(engine, payload):
    for form in (payload, json.dumps(payload)):
        try:
            turn = read_recogniser(engine, form)
        except TurnError as error:
            assert str(error).encode()
        else:
            assert math.isclose(sum(each.prob for each in turn.hypotheses), 1)


@pytest.mark.parametrize(("engine", "payload"), THAI_FOOD)
def test_an_odd_value_anywhere_gives_a_sound_turn_or_a_turn_error(engine, payload):
    root = [copy.deepcopy(payload)]
    for holder, key in list(places(root)):
        original = holder[key]
        for odd in [*ODD, [], {}, [None], [[]], [{}]]:
            holder[key] = odd
            assert_sound_or_refused(engine, root[0])
        holder[key] = original


@given(st.sampled_from(THAI_FOOD), st.data())
def test_damaged_json_gives_a_sound_turn_or_a_turn_error(case, data):
    root = [copy.deepcopy(case[1])]
    for _ in range(data.draw(st.integers(1, 3))):
        holder, key = data.draw(st.sampled_from(list(places(root))))
        if holder is not root and data.draw(st.booleans()):
            del holder[key]
        else:
            holder[key] = data.draw(JSON)
    for engine in ENGINES:
        assert_sound_or_refused(engine, root[0])

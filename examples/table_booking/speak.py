"""Stands in for a caller: Piper says each line of input, and Whisper's hearing of it is printed."""

import json
import sys

import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from scipy.signal import resample_poly
from transformers import WhisperForConditionalGeneration, WhisperProcessor

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RECOGNISER = "openai/whisper-base"
WHISPER_RATE = 16_000


def main() -> None:
    files = [hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json")]
    voice = PiperVoice.load(*files)
    processor = WhisperProcessor.from_pretrained(RECOGNISER)
    whisper = WhisperForConditionalGeneration.from_pretrained(RECOGNISER)
    for line in sys.stdin:
        speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(line)])
        audio = resample_poly(speech, WHISPER_RATE, voice.config.sample_rate)
        features = processor(audio, sampling_rate=WHISPER_RATE, return_tensors="pt").input_features
        heard = whisper.generate(
            features, language="en", return_dict_in_generate=True, output_scores=True
        )
        scores = whisper.compute_transition_scores(
            heard.sequences, heard.scores, normalize_logits=True
        )
        text = processor.decode(heard.sequences[0], skip_special_tokens=True)
        print(json.dumps({"text": text, "avg_logprob": scores.mean().item()}), flush=True)


if __name__ == "__main__":
    main()

"""A toy language pair that a tiny network learns in seconds, and helpers to train on it."""

import itertools
import random
from dataclasses import dataclass, field

from xinda import Translator
from xinda.training import run
from xinda.training.job import Job
from xinda.training.schedule import Limit
from xinda.training.settings import Settings
from xinda.training.workers import Team

VERBS = {"Open": "打开", "Close": "关闭", "Delete": "删除", "Copy": "复制", "Check": "检查"}
ADJECTIVES = {"old": "旧的", "new": "新的", "large": "大的", "red": "红色", "empty": "空的"}
NOUNS = {
    "file": "文件", "window": "窗口", "folder": "目录", "table": "表格", "image": "图像",
    "report": "报告", "message": "消息", "account": "账户", "server": "服务器", "page": "页面",
}  # fmt: skip

TINY = {"width": 32, "feed_forward": 64, "heads": 2, "encoder_layers": 1, "decoder_layers": 1}
QUICK = {"rate": 0.01, "dropout": 0}


def toy_pairs():
    pairs = [
        (f"{verb} the {adjective} {noun}.", f"{VERBS[verb]}{ADJECTIVES[adjective]}{NOUNS[noun]}。")
        for verb, adjective, noun in itertools.product(VERBS, ADJECTIVES, NOUNS)
    ]
    random.Random(0).shuffle(pairs)
    return pairs


def write_pairs(path, pairs):
    path.write_text("".join(f"{english}\t{chinese}\n" for english, chinese in pairs), "utf-8")
    return path


def tiny_settings(
    architecture="transformer", network=(), data=(), stopping=(), vectors=(), **learning
):
    sizes = (
        TINY
        if architecture == "transformer"
        else {"width": 48, "encoder_layers": 2, "decoder_layers": 1}
    )
    return Settings(
        network={"architecture": architecture, **sizes, **dict(network)},
        learning={"batch_tokens": 300, "warmup_steps": 5, **learning},
        data=dict(data),
        stopping=dict(stopping),
        vectors=dict(vectors),
    )


def count_right(model, pairs):
    translations = Translator(model).translate([english for english, _ in pairs])
    return sum(
        found.text == chinese for found, (_, chinese) in zip(translations, pairs, strict=True)
    )


@dataclass
class Recorder:
    """A monitor that keeps what it is told, and can ask for a stop."""

    stop_after: int | None = None
    messages: list = field(default_factory=list)
    losses: list = field(default_factory=list)

    @property
    def wants_to_stop(self):
        return self.stop_after is not None and len(self.losses) >= self.stop_after

    def say(self, message):
        self.messages.append(message)

    def show(self, share_done, progress, loss):
        self.losses.append(loss)

    def said(self, words):
        return any(words in message for message in self.messages)


def train(corpus, output, steps=None, minutes=None, settings=None, stop_after=None, **options):
    recorder = Recorder(stop_after)
    limit = Limit(minutes, steps)
    run.lead(Job([corpus], output, limit, settings or tiny_settings(), **options), Team(), recorder)
    return recorder

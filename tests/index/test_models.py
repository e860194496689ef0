import json
import math
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from memvault.errors import InvalidInputError, MemvaultError
from memvault.index import model_files as models
from memvault.index.embedder import OnnxEmbedder
from memvault.system import config
from tests.support.people import imported_by
from tests.support.searching import Shelf, real_model

POSTGRES = "后端存储改用 Postgres"
OTHERS = (
    """
这个项目的前端用 React 和 Vite|提交信息用英文，遵循约定式提交|项目使用 pnpm 管理依赖|周五下午不要发布
金额一律用整数分保存|测试用 pytest，覆盖率不低于八成|接口错误码定义在 errors.py 里|用户喜欢简短的回答
登录令牌两小时后过期|图片上传到对象存储|这个项目的文档放在 docs 目录|部署通过 GitHub Actions 完成|时间统一使用 UTC
代码缩进使用四个空格|日志统一输出为 JSON 格式
数据导出功能还没有做完|分页每页默认二十条|支付回调需要校验签名|本地开发端口是 8080|不要直接推送到主分支
消息队列用的是 RabbitMQ|项目负责人每周一开例会|移动端暂时不支持深色模式|用户数据保留九十天|搜索接口有限流，每分钟六十次
配置从环境变量读取|依赖升级前先看更新日志|邮件模板放在 templates 目录|项目的监控用 Grafana|库存扣减要加锁
""".strip()
    .replace("\n", "|")
    .split("|")
)


@pytest.fixture(scope="module")
def english():
    return real_model(config.ENGLISH_MODEL)


def test_the_english_model_finds_a_paraphrase(tmp_path, english):
    shelf = Shelf(tmp_path, english)
    shelf.fill(["Prices are integer cents", "Never ship on Fridays", *OTHERS])
    assert shelf.search("how do we represent money?")[0] == "Prices are integer cents"
    assert shelf.search("今天天气怎么样") == []
    assert shelf.search("\ud800 \0 ﷺ 😀") == []


def test_the_english_model_reads_only_text_that_is_mostly_latin(english):
    readable = OnnxEmbedder(english).readable
    assert readable("用户主要使用 Python 和 TypeScript，尤其偏好 FastAPI") == readable("Привет, мир") == ""
    assert readable("The café’s menu — naïve") == "The café’s menu — naïve"
    assert readable("The 发票 module rounds to cents") == "The    module rounds to cents"


def test_the_multilingual_model_crosses_languages(tmp_path):
    shelf = Shelf(tmp_path, real_model(config.MULTILINGUAL_MODEL))
    shelf.fill(OTHERS)
    for keywords, rank in (((), 5), (("数据库", "database"), 1)):
        shelf.add(POSTGRES, keywords=keywords)
        shelf.searcher.catch_up()
        assert POSTGRES in shelf.search("这个项目用的数据库是什么", limit=rank)
    assert shelf.relevant("when is the weekly meeting?") == ["项目负责人每周一开例会"]
    assert shelf.relevant("今天天气怎么样") == shelf.relevant("帮我写一首关于春天的诗") == []


def test_a_hybrid_search_loads_no_downloader_and_leaves_no_telemetry(project, person, english, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    project.add("Prices are integer cents")
    config.save(person.home, "embeddings.model", str(english))
    before = set(person.folder.iterdir())
    loaded = imported_by(person, "search", "money")
    assert "onnxruntime" in loaded
    assert "huggingface_hub" not in loaded
    assert set(person.folder.iterdir()) == before  # ONNX Runtime would keep a device id in ~/.cache


def test_a_model_that_is_not_downloaded_leaves_keywords(tmp_path):
    shelf = Shelf(tmp_path, config.ENGLISH_MODEL)
    shelf.add("quokka")
    shelf.searcher.catch_up()
    assert shelf.search("quokka") == ["quokka"]
    assert shelf.searcher.status()["model_state"] == "not-downloaded"
    assert not (tmp_path / "models").exists()


def test_without_the_extra_keywords_work_and_download_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    shelf = Shelf(tmp_path, config.ENGLISH_MODEL)
    shelf.add("quokka")
    assert (shelf.search("quokka"), shelf.searcher.status()["model_state"]) == (["quokka"], "no-extra")
    with pytest.raises(InvalidInputError, match=r"memvault\[semantic\]"):
        models.download(config.ENGLISH_MODEL, tmp_path)


def test_a_broken_model_leaves_keywords_and_is_reported(tmp_path):
    (folder := tmp_path / "model").mkdir()
    for name in ("model.onnx", "tokenizer.json"):
        (folder / name).write_text("garbage")
    shelf = Shelf(tmp_path, folder)
    shelf.add("quokka")
    assert (shelf.search("quokka"), shelf.searcher.status()["model_state"]) == (["quokka"], "broken")
    with pytest.raises(InvalidInputError, match="delete or replace"):
        shelf.searcher.catch_up()


def test_a_folder_in_the_current_project_cannot_pose_as_a_hub_model(tmp_path, monkeypatch):
    (folder := tmp_path / config.ENGLISH_MODEL).mkdir(parents=True)
    for name in ("model.onnx", "tokenizer.json"):
        (folder / name).touch()
    monkeypatch.chdir(tmp_path)
    assert models.state(config.ENGLISH_MODEL, tmp_path / "home") == "not-downloaded"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("../model", "full path"), ("a b", "full path"), ("{}/gone", "no such folder"), ("{}", "can run")],
)
def test_a_bad_name_is_explained(tmp_path, name, cause):
    with pytest.raises(InvalidInputError, match=cause):
        models.download(name.format(tmp_path), tmp_path)


def test_a_failed_download_leaves_no_model_and_the_next_reports_progress(tmp_path, monkeypatch, english):
    def fetch(name, file, local_dir, tqdm_class):
        if failures and file.endswith(".onnx"):
            raise failures.pop()
        (local_dir / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(english / file, local_dir / file)
        with tqdm_class(total=10) as bar:
            bar.update(4)

    failures, steps = [ConnectionError("reset\nby peer")], []
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda name: ["tokenizer.json", "onnx/model_quantized.onnx"])
    monkeypatch.setattr("huggingface_hub.hf_hub_download", fetch)
    with pytest.raises(MemvaultError, match=r"can't download some/model \(reset\)"):
        models.download("some/model", tmp_path)
    assert models.state("some/model", tmp_path) == "not-downloaded"
    models.download("some/model", tmp_path, lambda *step: steps.append(step))
    assert models.state("some/model", tmp_path) == "ready"
    assert steps[-1] == ("onnx/model_quantized.onnx", 4, 10)


def tiny_bert(width=16):
    chance = np.random.default_rng(1)
    shapes = {f"embeddings.{name}_embeddings": (size, width) for name, size in (("word", 30522), ("position", 512))}
    shapes |= {"embeddings.token_type_embeddings": (2, width), "embeddings.LayerNorm": (width,)}
    for name in ("attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"):
        shapes[f"encoder.layer.0.{name}"] = (width, width)
    shapes |= {f"encoder.layer.0.{name}.LayerNorm": (width,) for name in ("attention.output", "output")}
    shapes |= {"encoder.layer.0.intermediate.dense": (32, width), "encoder.layer.0.output.dense": (width, 32)}
    weights = {f"{name}.weight": shape for name, shape in shapes.items()}
    weights |= {f"{name}.bias": shape[:1] for name, shape in shapes.items()}
    return {name: chance.normal(0, 0.4, shape).astype(np.float32) for name, shape in weights.items()}


def run_in_numpy(weights, ids):
    def dense(x, name):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, kind = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    x = norm(word[ids] + position[: len(ids)] + kind[0], "embeddings")
    q, k, v = (
        dense(x, f"attention.self.{n}").reshape(len(ids), 2, 8).swapaxes(0, 1) for n in ("query", "key", "value")
    )
    attention = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(8))
    attended = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
    x = norm(x + dense(attended, "attention.output.dense"), "encoder.layer.0.attention.output")
    wide = dense(x, "intermediate.dense")
    wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
    return norm(x + dense(wide, "output.dense"), "encoder.layer.0.output")


def test_a_checkpoint_in_a_folder_is_converted_and_computes_bert(tmp_path, english):
    (source := tmp_path / "source" / "1_Pooling").mkdir(parents=True)
    (source / "config.json").write_text('{"pooling_mode_cls_token": true}')
    source, weights = source.parent, tiny_bert()
    save_file(weights, source / "model.safetensors")
    shutil.copy(english / "tokenizer.json", source)
    shape = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1, "layer_norm_eps": 1e-12}
    (source / "config.json").write_text(json.dumps({"model_type": "bert", **shape}))
    embedding = OnnxEmbedder(models.download(str(source), tmp_path)).embed("hello world")
    expected = run_in_numpy(weights, [101, 7592, 2088, 102])
    assert embedding.tokens == pytest.approx(expected, abs=0.05)
    assert embedding.vector == pytest.approx(expected[0] / np.linalg.norm(expected[0]), abs=0.02)
    assert (source / "model.safetensors").exists()
    assert models.state(str(source), tmp_path) == "ready"


def test_a_damaged_checkpoint_is_explained(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    for name in ("model.safetensors", "tokenizer.json"):
        (tmp_path / name).write_text("garbage")
    with pytest.raises(InvalidInputError, match="can run"):
        models.download(str(tmp_path), tmp_path / "home")

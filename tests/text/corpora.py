"""Generated texts whose topics are known."""

import numpy as np
import polars as pl

ENGLISH = (
    ["password login account reset", "refund invoice payment charge", "parcel delivery courier tracking",
     "battery screen phone charger"],
    ["How do I sort out the {} {} and the {}?", "Why is my {} {} not like the {}?",
     "What about the {} {} for this {}?", "Can you check the {} {} with my {}?"],
)  # fmt: skip
OTHER_LANGUAGES = {
    "German": (
        ["Passwort Anmeldung Zugangsdaten Benutzerkonto", "Rechnung Zahlung Erstattung Überweisung",
         "Paket Lieferung Zusteller Versand"],
        ["Ich habe eine Frage zu {} und {} wegen {}", "Warum ist {} mit {} nicht bei {}?"],
    ),
    "Russian": (
        ["пароль логин аккаунт авторизация", "оплата возврат деньги платёж",
         "посылка доставка курьер отправка"],
        ["Почему {} и {} не {}?", "Нужна помощь: {}, {} или {}"],
    ),
    "Hindi": (
        ["पासवर्ड लॉगिन खाता पहचान", "भुगतान वापसी पैसा रसीद", "पार्सल डिलीवरी कूरियर डाक"],
        ["मेरा {} और {} का {} कहाँ है", "क्या {} के {} में {} है"],
    ),
    "Chinese": (
        ["密码 登录 账号 验证码", "退款 发票 付款 账单", "快递 包裹 配送 物流"],
        ["请问{}和{}的{}怎么办", "我的{}与{}{}有问题"],
    ),
    "Thai": (
        ["รหัสผ่าน บัญชี ล็อกอิน ผู้ใช้", "คืนเงิน ใบเสร็จ ชำระ ราคา", "พัสดุ ขนส่ง กล่อง ไปรษณีย์"],
        ["ทำไม{}และ{}ไม่มี{}", "ขอถาม{}กับ{}หรือ{}"],
    ),
}  # fmt: skip


def corpus(language=ENGLISH, each=40, seed=0):
    """`each` different texts about every topic, and their topics."""
    (topics, templates), rng = language, np.random.default_rng(seed)
    texts = []
    for topic in topics:
        own = set()
        while len(own) < each:
            own.add(str(rng.choice(templates)).format(*rng.choice(topic.split(), 3)))
        texts += sorted(own)
    order = rng.permutation(len(texts))
    return [texts[at] for at in order], np.repeat(np.arange(len(topics)), each)[order]


def questions():
    texts, topics = corpus()
    return pl.DataFrame({"id": range(1, len(texts) + 1), "question": texts}), topics


def embedded_topics(k, each=12, width=64):
    """A table of unit vectors around `k` centres, with a text whose word `topic<n>x` gives its topic away."""
    rng, topics = np.random.default_rng(0), np.repeat(np.arange(k), each)
    vectors = rng.normal(size=(k, width))[topics] + 0.2 * rng.normal(size=(len(topics), width))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    texts = [f"a note on topic{topic}x, the one numbered {row}" for row, topic in enumerate(topics)]
    return pl.DataFrame({"text": texts, "embedding": vectors}), topics

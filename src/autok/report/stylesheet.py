"""The report's one stylesheet, and the policy that allows it and nothing else."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

STYLESHEET = (files("autok.report") / "templates" / "report.css").read_text(encoding="utf-8")
STYLE_SOURCE = f"'sha256-{b64encode(sha256(STYLESHEET.encode()).digest()).decode()}'"
CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; style-src {STYLE_SOURCE}; img-src data:; base-uri 'none'; form-action 'none'"
)

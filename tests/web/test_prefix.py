"""The page and /docs behind a proxy that adds a path prefix, with no way to any other address."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.support import blobs_csv
from tests.web.steps import button, copied_command, expect_clusters, run

PREFIX = "/tools/autok"


@pytest.fixture
def prefixed(page, service):
    """The service's address through the proxy. A request to anywhere else fails the test."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = self.path.removeprefix(PREFIX)
            answer = service.http.request(self.command, path, headers=self.headers.items(), content=body)
            self.send_response_only(answer.status_code)
            for header in answer.headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer.content)

        do_GET = do_POST = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        url, strays = f"http://127.0.0.1:{proxy.server_port}{PREFIX}/", []
        Thread(target=proxy.serve_forever).start()
        page.route(
            lambda address: not address.startswith(url),
            lambda route: (strays.append(route.request.url), route.abort()),
        )
        yield url
        page.close()
        proxy.shutdown()
    assert strays == []


def test_the_page_works(page, prefixed):
    page.goto(prefixed)
    button(page, "Try the sample").click()
    run(page, k=3)
    expect_clusters(page, 3)
    assert copied_command(page).count(prefixed) == 2
    page.get_by_role("link", name="API", exact=True).click()
    expect(page.locator("#operations-jobs-submit_job")).to_be_visible()


@pytest.mark.parametrize("media_type", ["multipart/form-data", "application/octet-stream"])
@pytest.mark.parametrize("operation", ["jobs-submit_job", "datasets-upload_dataset"])
def test_the_docs_upload_a_file_with_the_forms_defaults(page, service, prefixed, operation, media_type):
    page.goto(f"{prefixed}docs")
    form = page.locator(f"#operations-{operation}")
    form.locator(".opblock-summary-control").click()
    button(form, "Try it out").click()
    form.get_by_label("Request content type").select_option(media_type)
    file = {"name": "table.csv", "mimeType": "text/csv", "buffer": blobs_csv()}
    form.locator("input[type=file]").set_input_files(file)
    button(form, "Execute").click()
    shown = form.locator(".live-responses-table .highlight-code code")
    answer = json.loads(shown.text_content())
    assert "id" in answer, answer
    assert service.http.get(f"/datasets/{answer.get('dataset_id', answer['id'])}").json()["n_rows"] == 150

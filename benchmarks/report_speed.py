"""Writing the HTML report, opening it in Chromium and searching it.

python -m benchmarks.report_speed [ENTITIES]
"""

import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import e2l
from benchmarks import synthetic
from e2l.files.report import render

SEARCH = """(text) => {
  const box = document.getElementById("search"), start = performance.now();
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  document.body.offsetHeight;
  return Math.round(performance.now() - start);
}"""


def main(entities: int) -> None:
    records = [e2l.Record(**row) for row in synthetic.generate("companies", entities)[0]]
    start = time.perf_counter()
    labelling = e2l.label(records)
    labelled = time.perf_counter()
    html = render(labelling, {each.record_id: each for each in records})
    writing = time.perf_counter() - labelled
    print(
        f"{len(records):,} records: {len(html) / 1e6:.1f} MB, written in {writing:.1f} s, "
        f"{writing / (labelled - start):.2f}x the run"
    )
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        (path := Path(folder, "report.html")).write_text(html, "utf-8")
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        print(f"opened in {time.perf_counter() - start:.1f} s")
        for text in "a", "gmbh", records[-1].text, f"record:{records[-1].record_id}":
            print(f"search for {text!r}: {page.evaluate(SEARCH, text)} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)

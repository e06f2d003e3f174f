"""Makes docs/report.png: `python -m scripts.report_image [PAGE.html]`.

PAGE.html is a decision written with `--out-html`. Without one, the picture shows a run with scripted replies.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import accord
from tests.reports.solar import decide_solar
from tests.support.shell import ROOT

# A frame's colour scheme is what the page inside it takes for the reader's preference.
SIDE_BY_SIDE = """
<body style="margin: 0; display: flex; align-items: center; background: #f3f4f6">
<iframe src="report.html" style="width: 1120px; height: 100vh; border: 0; color-scheme: light"></iframe>
<iframe src="report.html#appendix"
  style="width: 360px; height: 665px; border: 8px solid #0e1115; border-radius: 28px; color-scheme: dark"></iframe>
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ACCORD_HOME"] = folder
        html = Path(sys.argv[1]).read_text("utf-8") if sys.argv[1:] else accord.page_of(decide_solar())
        Path(folder, "report.html").write_text(html, encoding="utf-8")
        Path(folder, "both.html").write_text(SIDE_BY_SIDE)
        with sync_playwright() as playwright:
            flags = ["--disable-lcd-text"]  # grey antialiasing makes a smaller file
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
            page = browser.new_page(
                viewport={"width": 1524, "height": 1256}, color_scheme="null", device_scale_factor=0.875
            )
            page.goto(Path(folder, "both.html").as_uri())
            page.screenshot(path=ROOT / "docs" / "report.png")


if __name__ == "__main__":
    main()

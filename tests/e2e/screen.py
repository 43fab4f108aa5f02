"""Label Studio's labelling screen, as an annotator uses it."""

from playwright.sync_api import expect


def boxes(page, control):
    return page.locator(f'[data-testid="htx-textbox-content"][name^="{control}:"]')


def label_all(page, project_id):
    page.goto(f"/projects/{project_id}/data")
    page.get_by_text("Label All Tasks").click()


def open_task(page, project_id, task_id):
    """As a click on its row in the table of tasks does."""
    page.goto(f"/projects/{project_id}/data?task={task_id}")
    expect(page.get_by_test_id("htx-textbox-content").locator("visible=true").first).to_be_visible()


def retype(page, box, text):
    box.hover()
    box.locator("..").get_by_test_id("htx-textbox-edit-button").click()
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


def entry(page, control):
    return page.locator(f'form input[name="{control}"]')


def button(page, line, place):
    return page.locator(".e2l-row").nth(line - 1).locator(f'label:has([name="{place}"])')


def submit_will(page, *acts):
    expect(page.locator(".e2l-act:visible")).to_have_text(list(acts))


def on_task(page, task_id):
    expect(page.locator(".lsf-current-task__task-id")).to_contain_text(str(task_id))


def submit(page, next_task):
    page.get_by_role("button", name="Submit").first.click()
    on_task(page, next_task)


def send(page, act):
    """Does what submits or updates the annotation, and waits until Label Studio has it."""
    with page.expect_response(
        lambda reply: (
            "/annotations" in reply.url
            and reply.request.method in ("POST", "PATCH")
            and "/drafts" not in reply.url
        )
    ) as sent:
        act()
    assert sent.value.ok


def accept(page):
    send(page, lambda: page.keyboard.press("Control+Enter"))


def drag_over(page, within, words):
    left, right, middle = within.evaluate(
        """(root, words) => {
            const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
            while (walker.nextNode()) {
                const node = walker.currentNode, from = node.data.indexOf(words);
                if (from >= 0) {
                    const range = new Range();
                    range.setStart(node, from);
                    range.setEnd(node, from + words.length);
                    const box = range.getBoundingClientRect();
                    return [box.left + 1, box.right - 1, box.top + box.height / 2];
                }
            }
        }""",
        words,
    )
    page.mouse.move(left, middle)
    page.mouse.down()
    page.mouse.move(right, middle, steps=3)
    page.mouse.up()

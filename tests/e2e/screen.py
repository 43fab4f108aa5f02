"""Label Studio's labelling screen, as an annotator uses it."""

from playwright.sync_api import expect


def boxes(page, control):
    return page.locator(f'[data-testid="htx-textbox-content"][name^="{control}:"]')


def label_all(page, project_id):
    page.goto(f"/projects/{project_id}/data")
    page.get_by_text("Label All Tasks").click()


def retype(page, box, text):
    box.hover()
    box.locator("..").get_by_test_id("htx-textbox-edit-button").click()
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


def on_task(page, task_id):
    expect(page.locator(".lsf-current-task__task-id")).to_contain_text(str(task_id))


def submit(page, next_task):
    page.get_by_role("button", name="Submit").first.click()
    on_task(page, next_task)


def mark_line(page, key, number):
    """Choose a label by its key, and drag over the first letters of a line."""
    page.keyboard.press(key)
    left, right, middle = page.locator(".e2l-records").evaluate(
        """(root, number) => {
            const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
            let found = false;
            while (walker.nextNode()) {
                const node = walker.currentNode, from = node.data.startsWith(number) ? 4 : 1;
                found ||= node.data.startsWith(number);
                if (found && node.length > from + 2) {
                    const range = new Range();
                    range.setStart(node, from);
                    range.setEnd(node, from + 2);
                    const box = range.getBoundingClientRect();
                    return [box.left, box.right, box.top + box.height / 2];
                }
            }
        }""",
        f"{number:02}.",
    )
    page.mouse.move(left, middle)
    page.mouse.down()
    page.mouse.move(right, middle, steps=3)
    page.mouse.up()

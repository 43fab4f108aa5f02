"""What Label Studio's refusals mean, and what to do about them."""

import re
from http import HTTPStatus

WHERE_TOKENS_ARE = (
    "Copy a token from Account & Settings in Label Studio into LABEL_STUDIO_API_KEY. "
    "The backend reads it when it starts."
)
_BY_WORDING = {
    "reserved network address": (
        "Label Studio's guards refuse the backend's local address. Start it with "
        "USE_DEFAULT_BANNED_SUBNETS=false and, in USER_ADDITIONAL_BANNED_SUBNETS, the ranges to "
        "keep banned; or with both ML_BLOCK_LOCAL_IP=false and SSRF_PROTECTION_ENABLED=false."
    ),
    "health check failed": (
        "Label Studio cannot reach the backend. Give --backend the address that Label Studio "
        "sees it at: in a container, localhost is the container itself."
    ),
    "authentication parameters were": (
        "The backend refused the password. Set BASIC_AUTH_USER and BASIC_AUTH_PASS as it has them."
    ),
    "Enter a valid URL": (
        "Label Studio takes no webhook to the backend's address, so submits would count late. "
        "It takes only localhost, an IP address, or a host name with a dot in it."
    ),
}
# Label Studio quotes the status line of the backend's answer to /setup.
_BACKENDS_REASON = re.compile(r"Reason: \d+ \w+ Error: (.*?) for url: ")
_PROJECT_PATH = re.compile(r"/api/projects/(\d+)/")
_LONGEST_QUOTE = 600


def explain_refusal(studio_url: str, path: str, status: int, complaint: str) -> str:
    if reason := _BACKENDS_REASON.search(complaint):
        return "The backend says: " + reason[1].replace('\\"', '"')
    for wording, explanation in _BY_WORDING.items():
        if wording in complaint:
            return explanation
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return (
            f"Label Studio refused the token ({status}). It may be mistyped, revoked, of another "
            f"organisation, or a legacy token while those are switched off. {WHERE_TOKENS_ARE}"
        )
    # Its API answers in JSON. Any other 404 is from a page that is not its API.
    project = _PROJECT_PATH.match(path)
    if status == HTTPStatus.NOT_FOUND and project and complaint.startswith("{"):
        return (
            f"Label Studio at {studio_url} has no project {project[1]} that this token may see. "
            "A project's id is the number in its address."
        )
    if status == HTTPStatus.NOT_FOUND or status < HTTPStatus.BAD_REQUEST:
        return (
            f"{studio_url} has no {path} ({status}). Check that LABEL_STUDIO_URL is Label Studio's "
            "address, with the right http or https and no page after it."
        )
    detail = complaint[:_LONGEST_QUOTE] if status < 500 else "see its log"
    return f"Label Studio answered {path} with error {status}: {detail}"

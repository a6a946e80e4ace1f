"""What a signed-out browser sees, whichever screen it asked for."""

from html import escape
from pathlib import Path
from urllib.parse import unquote, urlencode, urlsplit

import streamlit as st

from annotation.accounts.management import setup_token_is_valid
from annotation.accounts.passwords import SHORTEST_PASSWORD
from annotation.accounts.roles import has_accounts
from annotation.names import LONGEST_NAME
from pages.shell import session
from pages.shell.sign_in_routes import FIRST_ACCOUNT, PROBLEMS, SIGN_IN, TRIED_NAME, app_path

STYLE = Path(__file__).parent / "shell" / "sign_in.css"
_NAME = f'name="username" autocomplete="username" maxlength="{LONGEST_NAME}"'
_NEW_PASSWORD = f'type="password" autocomplete="new-password" minlength="{SHORTEST_PASSWORD}"'


def show() -> None:
    workspace, token = session.workspace(), st.query_params.get("setup", "")
    st.html(STYLE)
    with st.container(horizontal_alignment="center"), st.container(width=400, border=True):
        if has_accounts(workspace):
            _ask_to_sign_in()
        elif setup_token_is_valid(workspace, token):
            _ask_for_first_account(token)
        else:
            st.title("No accounts yet", anchor=False)
            if token:
                st.error("This link has expired, or a newer one has replaced it.")
            # Anyone can read this page, so it names none of the server's folders.
            st.write(
                "Other machines can reach this server, so everyone has to sign in. To make the "
                "first account, open the link in the server's terminal if it printed one. "
                "Otherwise open the People screen on the server itself, which gives the command."
            )


def _ask_to_sign_in() -> None:
    st.title("Sign in", anchor=False)
    screen = urlsplit(st.context.url or "").path.rpartition("/")[2]
    view = {name: value for name, value in st.query_params.items() if name != "problem"}
    _form(
        SIGN_IN,
        {"Password": 'name="password" type="password" autocomplete="current-password"'},
        hidden={"screen": screen, "view": urlencode(view)},
        button="Sign in",
    )
    st.caption("A researcher can give you an account, or a new password.")


def _ask_for_first_account(token: str) -> None:
    st.title("First account", anchor=False)
    st.write(
        "You will be a researcher. If you have labelled here, use that name to keep your work."
    )
    _form(
        FIRST_ACCOUNT,
        {
            f"Password, of {SHORTEST_PASSWORD} characters or more": (
                f'name="password" {_NEW_PASSWORD}'
            ),
            "Password again": f'name="again" {_NEW_PASSWORD}',
        },
        hidden={"setup": token},
        button="Make the account",
    )


def _form(route: str, fields: dict[str, str], hidden: dict[str, str], button: str) -> None:
    if problem := PROBLEMS.get(st.query_params.get("problem", "")):
        st.error(problem, icon=":material/error:")
    tried = unquote(st.context.cookies.get(TRIED_NAME, "")) if problem else ""
    fields = {"Name": f'{_NAME} value="{escape(tried)}"'} | fields
    inputs = "".join(
        f"<label>{label}<input {attributes} required></label>"
        for label, attributes in fields.items()
    )
    inputs += "".join(
        f'<input type="hidden" name="{name}" value="{escape(value)}">'
        for name, value in hidden.items()
    )
    st.html(
        f'<form class="sign-in" method="post" action="{escape(app_path(route))}">{inputs}'
        f"<button>{button}</button></form>"
    )

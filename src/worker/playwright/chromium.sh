#!/usr/bin/env bash
# Chromium with fewer processes and frames to set up, which takes a tenth off a check and changes nothing in a page.
# This is a script because a second list of features would replace Playwright's, where these add to it.
set -- "${@/#--disable-features=/--disable-features=RenderDocument,}"
set -- "${@/#--enable-features=/--enable-features=NetworkServiceInProcess2,}"
exec "$PAWL_CHROMIUM" --disable-gpu --in-process-gpu "$@"

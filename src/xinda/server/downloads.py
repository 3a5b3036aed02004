"""A finished upload's files, as attachments."""

from http import HTTPStatus

from fastapi.responses import FileResponse

from xinda.server.refusals import RefusalError
from xinda.server.service import Service
from xinda.server.uploads import RESULT, Upload


def download(
    service: Service, upload: Upload, part: str = RESULT, unready: HTTPStatus = HTTPStatus.CONFLICT
) -> FileResponse:
    upload.raise_error()
    if upload.status != "done":
        raise RefusalError(unready, "the document is not translated yet")
    # No browser may take a user's HTML for a page of this site.
    return FileResponse(
        service.uploads.path_of(upload, part),
        media_type="application/octet-stream",
        filename=upload.name if part == RESULT else part,
    )

"""Answers every request. pygls only logs one that it cannot read, which leaves the editor waiting."""

from typing import Any

from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcMethodNotFound,
)
from pygls.protocol import LanguageServerProtocol


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """Leaves JSON as it is: pygls calls this for every nested object too."""
        return data

    def handle_message(self, message: Any) -> None:
        is_request = (
            isinstance(message, dict) and "id" in message and message.keys().isdisjoint(("result", "error"))
        )
        if not is_request:
            super().handle_message(super().structure_message(message))
            return
        try:
            request = self._request_in(message)
        except JsonRpcException as error:
            self._send_response(message["id"], error=error.to_response_error())
        else:
            super().handle_message(request)

    def _request_in(self, message: dict[str, Any]) -> Any:
        """Returns the request, or raises the error with which it is to be answered."""
        method = message.get("method")
        if message.get("jsonrpc") != self.VERSION or not isinstance(method, str):
            raise JsonRpcInvalidRequest("A request needs `jsonrpc` 2.0 and a `method`")
        if self._shutdown:
            raise JsonRpcInvalidRequest("The server has been shut down")
        if method not in self.fm.features and method not in self.fm.builtin_features:
            raise JsonRpcMethodNotFound.of(method)
        try:
            return super().structure_message(message)
        except JsonRpcException as error:
            raise JsonRpcInvalidParams(f"Invalid parameters for {method}") from error

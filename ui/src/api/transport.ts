/** How the views reach the API. The dashboard speaks HTTP; a host page may relay it any way it likes. */
export interface Transport {
  /**
   * `path` starts with `/api/` and carries its query. Resolves with the parsed JSON, and rejects with an
   * `ApiError`.
   */
  request(method: string, path: string, body?: unknown): Promise<unknown>;
  /** Follows the live stream, and reconnects by itself, until the returned function is called. */
  stream(listener: StreamListener): () => void;
}

export interface StreamListener {
  /** The stream is connected, for the first time or again. The views then read everything afresh. */
  open(): void;
  /** One message of the stream: its name and its parsed data. Any unknown name reloads the views. */
  message(name: string, data: unknown): void;
  /** The stream is down, and the transport is trying again. */
  lost(error: ApiError): void;
}

export class ApiError extends Error {
  /** `status` is the HTTP status, or 0 if the server could not be reached. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

import { hc, type ClientResponse } from 'hono/client';
import type { Api } from '../api.ts';

const PATIENCE_MS = 15_000;
const token = new URLSearchParams(location.search).get('token') ?? '';

export const api = hc<Api>(`${location.origin}/api`, { fetch: request });

export async function bodyOf<T>(response: Promise<ClientResponse<T>>): Promise<T> {
  return (await response).json() as Promise<T>;
}

export function evidenceUrl(name: string): string {
  return withToken(api.evidence.$url({ query: { id: name } }));
}

/** Rejects with words for the person. */
async function request(url: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(withToken(url as string), { ...init, signal }).catch(() => {
    throw new Error('The connection is lost. This page catches up when it is back. If Pawl has exited, type: pawl ui');
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function withToken(address: string | URL): string {
  const url = new URL(address);
  url.searchParams.set('token', token);
  return url.href;
}

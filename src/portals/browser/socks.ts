// The two replies of SOCKS 5 (RFC 1928) to a request to connect.
const reply = (code: number) => Buffer.from([5, code, 0, 1, 0, 0, 0, 0, 0, 0]);

export const [CONNECTED, NOT_CONNECTED] = [reply(0), reply(5)];

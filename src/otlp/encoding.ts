export type OtlpEncoding = 'json' | 'protobuf';

/** Protobuf has no file signature, so the extension of `path` determines the encoding. */
export const getOtlpEncoding = (path: string): OtlpEncoding =>
  /\.(binpb|pb)$/i.test(path) ? 'protobuf' : 'json';

export * from './chunks/index.2E4XNSZC.cjs';

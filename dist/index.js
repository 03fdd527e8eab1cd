export * from './chunks/index.IFBR7YEX.cjs';

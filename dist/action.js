import './chunks/action.PXRXXHL5.cjs';
